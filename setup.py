"""What pyproject.toml cannot say."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["goap*", "studio*"]), "goap.resources"])
