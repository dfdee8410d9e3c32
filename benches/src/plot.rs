//! The ratios to tfhe-ntt as an SVG: one panel a job, one line a width of prime.

use crate::transforms::{SIZES, WIDTHS};

const COLOURS: [&str; 4] = ["#0072b2", "#d55e00", "#009e73", "#8c4fa3"];

/// Each panel has its job's name, and for each of [`WIDTHS`] the ratio at each of [`SIZES`].
pub fn svg(title: &str, panels: &[(&str, Vec<Vec<f64>>)]) -> String {
    let ratios = panels.iter().flat_map(|(_, lines)| lines.iter().flatten());
    let halves = ratios.fold(2.0, |top: f64, &ratio| top.max(2.0 * ratio)).ceil() as u32;
    let y = |ratio: f64| 260.0 - 400.0 * ratio / f64::from(halves);
    let text = |x: f64, y: f64, fill: &str, words: &str| {
        format!(r#"<text x="{x:.0}" y="{y:.0}" fill="{fill}">{words}</text>"#)
    };
    let mut parts = vec![text(450.0, 20.0, "black", title)];
    for (panel, (name, lines)) in panels.iter().enumerate() {
        let x = |step: usize| 55.0 + 290.0 * panel as f64 + 38.0 * step as f64;
        parts.push(text(x(3), 48.0, "black", name));
        for ratio in (0..=halves).map(|half| f64::from(half) / 2.0) {
            let stroke = if ratio == 1.0 { "black" } else { "#ddd" };
            parts.push(format!(
                r#"<path d="M{} {:.1}H{}" stroke="{stroke}"/>"#,
                x(0),
                y(ratio),
                x(SIZES.count() - 1)
            ));
            parts.push(text(x(0) - 18.0, y(ratio) + 4.0, "#555", &format!("{ratio:.1}")));
        }
        parts.extend(
            SIZES.enumerate().map(|(step, log)| text(x(step), 278.0, "#555", &log.to_string())),
        );
        parts.push(text(x(3), 295.0, "#555", "log₂ n"));
        for (line, colour) in lines.iter().zip(COLOURS) {
            let points: Vec<_> = line
                .iter()
                .enumerate()
                .map(|(step, &ratio)| format!("{},{:.1}", x(step), y(ratio)))
                .collect();
            parts.push(format!(
                r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="2"/>"#,
                points.join(" ")
            ));
        }
    }
    for (index, (bits, colour)) in WIDTHS.into_iter().zip(COLOURS).enumerate() {
        parts.push(text(300.0 + 100.0 * index as f64, 320.0, colour, &format!("━ {bits} bits")));
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 900 335\" font-family=\"sans-serif\" font-size=\"13\" text-anchor=\"middle\">\n\
         <rect width=\"900\" height=\"335\" fill=\"white\"/>\n{}\n</svg>\n",
        parts.join("\n")
    )
}
