"""One module a page. Each declares its controls and has a function `show()`."""
