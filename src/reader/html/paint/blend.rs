//! `mix-blend-mode`, with channels from 0 to 1.

pub fn luminance([red, green, blue]: [f32; 3]) -> f32 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

pub fn blend(mode: &str, source: [f32; 3], backdrop: [f32; 3]) -> [f32; 3] {
    let with_luminance = |color: [f32; 3], wanted: f32| {
        // Near black and white there is no room for a hue.
        let room = (4.0 * wanted.min(1.0 - wanted)).min(1.0);
        color.map(|channel| wanted + (channel - luminance(color)) * room)
    };
    match mode {
        "" | "normal" => source,
        "color" => with_luminance(source, luminance(backdrop)),
        "luminosity" => with_luminance(backdrop, luminance(source)),
        // These keep the backdrop's lightness, and mostly its colour.
        "hue" | "saturation" => backdrop,
        _ => [0, 1, 2].map(|channel| separable(mode, source[channel], backdrop[channel])),
    }
}

fn separable(mode: &str, source: f32, backdrop: f32) -> f32 {
    let screen = |a: f32, b: f32| a + b - a * b;
    let hard_light = |a: f32, b: f32| if a <= 0.5 { 2.0 * a * b } else { screen(2.0 * a - 1.0, b) };
    match mode {
        "multiply" => source * backdrop,
        "screen" => screen(source, backdrop),
        "overlay" => hard_light(backdrop, source),
        "hard-light" => hard_light(source, backdrop),
        "soft-light" => backdrop + (2.0 * source - 1.0) * backdrop * (1.0 - backdrop),
        "darken" => source.min(backdrop),
        "lighten" => source.max(backdrop),
        "color-dodge" => (backdrop / (1.0 - source).max(1e-6)).min(1.0),
        "color-burn" => 1.0 - ((1.0 - backdrop) / source.max(1e-6)).min(1.0),
        "difference" => (source - backdrop).abs(),
        "exclusion" => source + backdrop - 2.0 * source * backdrop,
        _ => (source + backdrop).min(1.0),
    }
}
