"""From a scene to its findings: settings, the run, baselines, and keeping it current."""
