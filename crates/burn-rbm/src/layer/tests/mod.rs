mod bits;
mod finite;
mod laws;
mod pairs;
mod real_hidden;
mod unbounded;
