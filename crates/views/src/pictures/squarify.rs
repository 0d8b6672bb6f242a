use super::shapes::Area;

/// Divides `area` in proportion to `sizes`, which are above 0 and largest first, into shapes close to squares
/// (Bruls, Huizing and van Wijk).
pub(super) fn squarify(sizes: &[f64], mut area: Area) -> Vec<Area> {
    let scale = f64::from(area.width * area.height) / sizes.iter().sum::<f64>();
    let sizes: Vec<_> = sizes.iter().map(|size| (size * scale) as f32).collect();
    let mut tiles = Vec::new();
    while tiles.len() < sizes.len() {
        let (rest, side) = (
            &sizes[tiles.len()..],
            area.width.min(area.height).max(f32::MIN_POSITIVE),
        );
        let thickness =
            |count: usize| (rest[..count].iter().sum::<f32>() / side).max(f32::MIN_POSITIVE);
        let worst_ratio = |count: usize| {
            let square = thickness(count).powi(2);
            (rest[0] / square).max(square / rest[count - 1])
        };
        let count = (1..rest.len())
            .find(|&count| worst_ratio(count + 1) > worst_ratio(count))
            .unwrap_or(rest.len());
        let (thickness, is_column, mut offset) = (thickness(count), area.width >= area.height, 0.0);
        for length in rest[..count].iter().map(|size| size / thickness) {
            tiles.push(match is_column {
                true => Area {
                    x: area.x,
                    y: area.y + offset,
                    width: thickness,
                    height: length,
                },
                false => Area {
                    x: area.x + offset,
                    y: area.y,
                    width: length,
                    height: thickness,
                },
            });
            offset += length;
        }
        match is_column {
            true => (area.x, area.width) = (area.x + thickness, area.width - thickness),
            false => (area.y, area.height) = (area.y + thickness, area.height - thickness),
        }
    }
    tiles
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_keep_their_proportions_and_do_not_overlap() {
        let sizes = [6.0, 6.0, 4.0, 3.0, 2.0, 2.0, 1.0];
        let tiles = squarify(
            &sizes,
            Area {
                x: 0.0,
                y: 0.0,
                width: 60.0,
                height: 40.0,
            },
        );
        for (index, (tile, size)) in tiles.iter().zip(sizes).enumerate() {
            assert!((tile.width * tile.height - size as f32 * 100.0).abs() < 0.01);
            assert!(tile.x + tile.width < 60.01 && tile.y + tile.height < 40.01);
            let is_apart =
                |a: &Area, b: &Area| a.x + a.width < b.x + 0.01 || a.y + a.height < b.y + 0.01;
            assert!(
                tiles[..index]
                    .iter()
                    .all(|other| is_apart(other, tile) || is_apart(tile, other))
            );
        }
    }
}
