"""Run generated code on real engines and compare its answers with `predict`."""
