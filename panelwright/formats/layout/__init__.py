"""Lays a story out as pages of pictures, text and shapes. A layout knows no file format, and a writer no story."""
