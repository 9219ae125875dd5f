mod binary;
mod categorical;
mod gaussian;
