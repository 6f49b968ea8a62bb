"""HTTP: routes, their schemas, and what guards them."""
