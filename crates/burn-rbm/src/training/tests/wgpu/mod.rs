mod feed;
mod launches;
