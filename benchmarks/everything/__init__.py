"""Every control, command and public function, timed on three studies. docs/benchmarks.md has the results."""
