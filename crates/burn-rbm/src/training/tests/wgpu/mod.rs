mod buffers;
mod feed;
mod launches;
mod reads;
