"""The least that a Streamlit slider can do: it recolours one div."""

import streamlit as st

st.set_page_config(layout="wide")
hue = st.slider("Hue", 0, 360, 180)
with st.container(key="maps"):
    st.html(f'<div style="height: 400px; background: hsl({hue} 80% 50%)"></div>')
