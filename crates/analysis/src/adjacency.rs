/// Groups item numbers by key, in two flat arrays. The items of each key are in ascending order.
#[derive(Debug, Clone, Default)]
pub(super) struct Adjacency {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Adjacency {
    /// `keys` gives the key of item 0, item 1 and so on; each is below `key_count`.
    pub fn new(key_count: usize, keys: &[u32]) -> Self {
        let mut starts = vec![0u32; key_count + 2];
        // A counting sort. Counts go two places up, so that after summing, `starts[key + 1]` is where the key's items
        // start. Filling them in moves it to their end, which is the next key's start.
        for &key in keys {
            starts[key as usize + 2] += 1;
        }
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut items = vec![0; starts[key_count + 1] as usize];
        for (item, key) in keys.iter().map(|&key| key as usize).enumerate() {
            items[starts[key + 1] as usize] = item as u32;
            starts[key + 1] += 1;
        }
        Self { starts, items }
    }

    pub fn of(&self, key: usize) -> &[u32] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}
