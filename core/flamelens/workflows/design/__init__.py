"""Design review: metrics, optima, the next runs and the report. docs/design-review.md is the manual."""
