"""Design metrics, and what follows from them: sensitivities, optima and the next runs."""
