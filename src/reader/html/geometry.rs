//! Rectangles and 2D transforms, in CSS pixels.

#[derive(Debug, Clone, Copy, Default)]
pub struct Rect {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Rect {
    pub const EVERYWHERE: Self = Self { left: -1e9, top: -1e9, right: 1e9, bottom: 1e9 };

    pub fn new(left: f32, top: f32, width: f32, height: f32) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub fn around(points: impl IntoIterator<Item = (f32, f32)>) -> Self {
        let nothing = Self { left: f32::MAX, top: f32::MAX, right: f32::MIN, bottom: f32::MIN };
        points.into_iter().fold(nothing, |rect, (x, y)| Self {
            left: rect.left.min(x),
            top: rect.top.min(y),
            right: rect.right.max(x),
            bottom: rect.bottom.max(y),
        })
    }

    pub fn width(self) -> f32 {
        (self.right - self.left).max(0.0)
    }

    pub fn height(self) -> f32 {
        (self.bottom - self.top).max(0.0)
    }

    pub fn area(self) -> f32 {
        self.width() * self.height()
    }

    pub fn intersect(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub fn moved(self, x: f32, y: f32) -> Self {
        Self { left: self.left + x, top: self.top + y, right: self.right + x, bottom: self.bottom + y }
    }

    pub fn grown(self, by: f32) -> Self {
        Self { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }

    /// How much of this rectangle lies inside `other`, from 0 to 1.
    pub fn share_in(self, other: Self) -> f32 {
        self.intersect(other).area() / self.area().max(f32::MIN_POSITIVE)
    }
}

/// The six numbers of CSS's `matrix()`.
#[derive(Debug, Clone, Copy)]
pub struct Matrix(pub [f32; 6]);

impl Matrix {
    pub const IDENTITY: Self = Self::scale(1.0, 1.0);

    pub const fn scale(x: f32, y: f32) -> Self {
        Self([x, 0.0, 0.0, y, 0.0, 0.0])
    }

    /// Applies `inner` first.
    pub fn times(self, inner: Self) -> Self {
        let ([a, b, c, d, ..], [g, h, i, j, x, y]) = (self.0, inner.0);
        let (x, y) = self.point(x, y);
        Self([a * g + c * h, b * g + d * h, a * i + c * j, b * i + d * j, x, y])
    }

    pub fn moved(self, x: f32, y: f32) -> Self {
        let ([a, b, c, d, ..], (x, y)) = (self.0, self.point(x, y));
        Self([a, b, c, d, x, y])
    }

    pub fn point(self, x: f32, y: f32) -> (f32, f32) {
        let [a, b, c, d, e, f] = self.0;
        (a * x + c * y + e, b * x + d * y + f)
    }

    /// The point that [`Self::point`] takes here.
    pub fn undo(self, x: f32, y: f32) -> (f32, f32) {
        let ([a, b, c, d, e, f], determinant) = (self.0, self.determinant());
        if determinant == 0.0 {
            (0.0, 0.0)
        } else {
            ((d * (x - e) - c * (y - f)) / determinant, (a * (y - f) - b * (x - e)) / determinant)
        }
    }

    pub fn determinant(self) -> f32 {
        let [a, b, c, d, ..] = self.0;
        a * d - b * c
    }

    /// The bounds of the transformed rectangle. An empty one stays empty.
    pub fn bounds(self, rect: Rect) -> Rect {
        let (right, bottom) = (rect.right.max(rect.left), rect.bottom.max(rect.top));
        let corners = [(rect.left, rect.top), (right, rect.top), (rect.left, bottom), (right, bottom)];
        Rect::around(corners.map(|(x, y)| self.point(x, y)))
    }

    /// By how much a glyph's width and height are multiplied.
    pub fn glyph_scale(self) -> (f32, f32) {
        let [a, b, c, d, ..] = self.0;
        let (along, upright, area) = ((a * a + b * b).sqrt(), (c * c + d * d).sqrt(), self.determinant().abs());
        (area / upright.max(f32::MIN_POSITIVE), area / along.max(f32::MIN_POSITIVE))
    }
}
