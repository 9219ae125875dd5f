mod binary;
mod categorical;
