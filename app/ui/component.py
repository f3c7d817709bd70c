"""The one Streamlit component behind the kit. Its scripts are in assets/, which the server serves."""

import base64
import functools
import json
from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

# The address is relative, so that it holds under a sub-path.
_LOADER = """
const kit = import(new URL("assets/kit.js", document.baseURI))
export default async (component) => (await kit).render(component)
"""


def mount(kind: str, key: str, content: dict[str, Any], **callbacks: Callable[[], None]) -> Any:
    """Draws `content` with the script named `kind`, in place if `key` was drawn before."""
    # As bytes, because Streamlit would walk and serialise a dictionary three times.
    data = json.dumps({"kind": kind, **content}, default=_encode_array, separators=(",", ":"))
    return _component()(key=key, data=data.encode(), **callbacks)


@functools.cache
def _component() -> Callable[..., Any]:
    return st.components.v2.component("slicescope", js=_LOADER, isolate_styles=False)


def _encode_array(values: Any) -> Any:
    """Numbers travel in Plotly's binary form, which is several times faster to write and to read than digits."""
    array = np.asarray(values)
    if array.dtype.kind not in "fiu" or array.ndim == 0 or array.size == 0:
        return array.tolist()
    if array.dtype not in (np.float32, np.uint8, np.int16, np.int32):
        array = array.astype(np.float64)
    return {
        "dtype": array.dtype.str[1:],
        "bdata": base64.b64encode(array.tobytes()).decode(),
        "shape": ",".join(map(str, array.shape)),
    }
