mod finite;
mod unbounded;
