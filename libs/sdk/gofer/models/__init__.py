"""What the API takes and returns. All of it is exported by `gofer`."""
