"""Making collider shapes out of projected geometry: unions, fits and placements."""
