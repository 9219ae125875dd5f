mod masks;
mod runs;
