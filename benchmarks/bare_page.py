"""The yardstick of feel.py: a Streamlit page with one slider and one Plotly chart, and nothing else."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

scale = st.slider("Scale", 1, 100, 50)
x, y, z = scale * np.random.default_rng(0).standard_normal((3, 200))
points = go.Scatter3d(x=x, y=y, z=z) if st.query_params["chart"] == "3-D" else go.Scatter(x=x, y=y)
st.plotly_chart(go.Figure(points.update(mode="markers"), {"meta": scale}))
