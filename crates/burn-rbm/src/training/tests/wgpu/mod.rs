mod buffers;
mod feed;
mod launches;
