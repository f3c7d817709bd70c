"""The yardstick of feel.py: a Streamlit page with one slider and one Plotly chart, and nothing else."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

scale = st.slider("Scale", 1, 100, 50)
x, y = scale * np.random.default_rng(0).standard_normal((2, 200))
st.plotly_chart(go.Figure(go.Scatter(x=x, y=y, mode="markers"), {"meta": scale}))
