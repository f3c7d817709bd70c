"""The Gradio demo at /demo, and its endpoints, which are the HTTP API."""
