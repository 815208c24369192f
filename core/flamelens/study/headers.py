"""How a name and its unit are written together."""


def with_unit(name: str, unit: str) -> str:
    """As in `T [K]`, or the name alone if it has no unit."""
    return f"{name} [{unit}]" if unit else name
