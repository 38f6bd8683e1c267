//! Cutting a large write into pieces of about the same number of bytes.

/// Each chunk ends with the item that takes it to `max_bytes`, so none is empty.
pub fn chunks_by_size<T>(
    items: &[T],
    max_bytes: usize,
    size_of: fn(&T) -> usize,
) -> impl Iterator<Item = &[T]> {
    let mut bytes = 0;
    items.chunk_by(move |item, _next| {
        bytes += size_of(item);
        let has_room = bytes < max_bytes;
        if !has_room {
            bytes = 0;
        }
        has_room
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_is_in_one_chunk_however_large() {
        let chunks: Vec<_> = chunks_by_size(&[4, 4, 4, 99, 1, 1], 10, |size| *size).collect();
        assert_eq!(chunks, [&[4, 4, 4][..], &[99], &[1, 1]]);
    }
}
