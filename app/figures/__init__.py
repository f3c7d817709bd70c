"""Plain functions from an engine result to a Plotly figure. No Streamlit here."""
