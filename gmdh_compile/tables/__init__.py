"""Files, frames and arrays as blocks of typed cells that can be read again."""
