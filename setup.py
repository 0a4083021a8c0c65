"""The root is the package itself, which setuptools' own discovery cannot be told."""

from setuptools import find_packages, setup

inner = find_packages(include=["addon*", "cli*", "core*"])
setup(packages=["spirit_level", *(f"spirit_level.{name}" for name in inner)])
