//! The order in which things are painted.

/// A place in the order, which [`Stacking::rank`] makes comparable.
#[derive(Clone, Copy)]
pub struct Order {
    layer: usize,
    step: Step,
    /// In the document. Text falls between two areas.
    place: usize,
}

/// Within a layer. Sunken layers come after the base, and raised ones after the rest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Base,
    Blocks,
    Lines,
}

pub type Rank = (usize, Step, usize);

impl Order {
    pub fn base(layer: usize) -> Self {
        Self { layer, step: Step::Base, place: 0 }
    }

    pub fn block(layer: usize, area: usize) -> Self {
        Self { layer, step: Step::Blocks, place: 2 * area + 1 }
    }

    pub fn inline(layer: usize, area: usize) -> Self {
        Self { layer, step: Step::Lines, place: 2 * area + 1 }
    }

    pub fn text(layer: usize, areas_before: usize) -> Self {
        Self { layer, step: Step::Lines, place: 2 * areas_before }
    }
}

#[derive(Clone, Copy, Default)]
struct Layer {
    /// The stacking context that it is sorted in.
    parent: usize,
    /// The one that its descendants are sorted in: itself, if it isolates them.
    context: usize,
    level: i32,
    base_rank: usize,
    content_rank: usize,
}

pub struct Stacking {
    layers: Vec<Layer>,
}

impl Stacking {
    pub fn new() -> Self {
        Self { layers: vec![Layer::default()] }
    }

    pub fn add(&mut self, outer: usize, level: i32, isolates: bool) -> usize {
        let (index, parent) = (self.layers.len(), self.layers[outer].context);
        self.layers.push(Layer { parent, context: if isolates { index } else { parent }, level, ..Layer::default() });
        index
    }

    /// Gives each layer a range of ranks that holds its own two and those of the layers inside it.
    pub fn finish(&mut self) {
        let layers = &mut self.layers;
        let (mut sizes, mut sunken) = (vec![2; layers.len()], vec![0; layers.len()]);
        for (index, layer) in layers.iter().enumerate().skip(1).rev() {
            sizes[layer.parent] += sizes[index];
            sunken[layer.parent] += if layer.level < 0 { sizes[index] } else { 0 };
        }
        let mut sorted: Vec<usize> = (1..layers.len()).collect();
        sorted.sort_by_key(|&index| (layers[index].parent, layers[index].level));
        let mut used = vec![0; layers.len()];
        for index in sorted {
            let Layer { parent, level, .. } = layers[index];
            layers[index].base_rank = layers[parent].base_rank + 1 + used[parent] + usize::from(level >= 0);
            used[parent] += sizes[index];
        }
        for (layer, sunken) in layers.iter_mut().zip(sunken) {
            layer.content_rank = layer.base_rank + 1 + sunken;
        }
    }

    pub fn rank(&self, order: Order) -> Rank {
        let layer = &self.layers[order.layer];
        (if order.step == Step::Base { layer.base_rank } else { layer.content_rank }, order.step, order.place)
    }
}
