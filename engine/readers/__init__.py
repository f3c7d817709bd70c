"""The one reader of users' tables, arrays and images. It loads no torch."""
