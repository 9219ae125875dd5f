mod gaps;
mod weights;
