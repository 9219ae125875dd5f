mod binary;
mod categorical;
mod dropout;
mod gaussian;
