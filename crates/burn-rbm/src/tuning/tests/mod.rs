mod classes;
mod convolutional;
mod dense;
mod regression;
