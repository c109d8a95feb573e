//! Grouping that keeps the order, which a hash map loses.

use std::collections::HashMap;
use std::hash::Hash;

/// The items that share a key, with groups and items in their first order.
pub fn grouped<Item, Key: Hash + Eq>(
    items: impl IntoIterator<Item = Item>,
    key: impl Fn(&Item) -> Key,
) -> Vec<Vec<Item>> {
    let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<Item>>::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(item);
    }
    groups
}
