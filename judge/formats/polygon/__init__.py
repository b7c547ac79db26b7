"""Codeforces Polygon packages."""

from judge.formats.polygon.package import load_polygon as load_polygon
