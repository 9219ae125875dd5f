mod conversion;
mod nesting;
mod pretraining;
