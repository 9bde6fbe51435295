use omatron_protocol::action::window::Direction;
use omatron_protocol::desktop::Rect;

pub fn contains(rect: Rect, (x, y): (f64, f64)) -> bool {
    let within = |start: i32, length: i32, at| (f64::from(start)..f64::from(start + length)).contains(&at);
    within(rect.x, rect.width, x) && within(rect.y, rect.height, y)
}

pub fn overlap(a: Rect, b: Rect) -> bool {
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
}

/// The smallest rectangle around them all.
pub fn bounds(rects: impl Iterator<Item = Rect>) -> Rect {
    let around = |a: Rect, b: Rect| {
        let (x, y) = (a.x.min(b.x), a.y.min(b.y));
        let (right, bottom) = ((a.x + a.width).max(b.x + b.width), (a.y + a.height).max(b.y + b.height));
        Rect { x, y, width: right - x, height: bottom - y }
    };
    rects.reduce(around).unwrap_or_default()
}

/// Of the things that lie wholly in a direction, the nearest that is in line. The first wins a tie.
pub fn neighbour<T>(from: Rect, direction: Direction, things: impl Iterator<Item = (Rect, T)>) -> Option<T> {
    // Each rectangle as its span along the direction and its span across it.
    let spans = |rect: Rect| {
        let (across, down) = ((rect.x, rect.x + rect.width), (rect.y, rect.y + rect.height));
        match direction {
            Direction::Right => (across, down),
            Direction::Left => ((-across.1, -across.0), down),
            Direction::Down => (down, across),
            Direction::Up => ((-down.1, -down.0), across),
        }
    };
    let (own, own_side) = spans(from);
    let ranked = things.filter_map(|(rect, thing)| {
        let (along, side) = spans(rect);
        let in_line = side.0 < own_side.1 && own_side.0 < side.1;
        (along.0 >= own.1).then_some(((!in_line, along.0), thing))
    });
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, thing)| thing)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_neighbour_is_the_nearest_in_line() {
        let cell = |x, y| Rect { x: x * 100, y: y * 100, width: 100, height: 100 };
        let grid = [(cell(2, 0), "far"), (cell(1, 1), "diagonal"), (cell(0, 1), "below")];
        let toward = |direction| neighbour(cell(0, 0), direction, grid.into_iter());
        assert_eq!(toward(Direction::Right), Some("far"));
        assert_eq!(toward(Direction::Down), Some("below"));
        assert_eq!(toward(Direction::Left).or(toward(Direction::Up)), None);
    }
}
