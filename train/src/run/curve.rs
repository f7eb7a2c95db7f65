//! A picture of a run's learning curve.

use anyhow::Result;
use plotters::prelude::*;

const TRAINING: RGBColor = RGBColor(170, 180, 190);
const VALIDATION: RGBColor = RGBColor(20, 100, 180);
const FONT: &str = "sans-serif";

/// An SVG of the win rates among these scalars, each of which is a step, a name and a value.
pub fn draw(title: &str, scalars: &[(u64, &str, f32)]) -> Result<String> {
    let series = |wanted: &str| -> Vec<(f64, f64)> {
        let points = scalars.iter().filter(|(_, name, rate)| *name == wanted && rate.is_finite());
        points.map(|&(step, _, rate)| (step as f64 / 1e6, 100.0 * f64::from(rate))).collect()
    };
    let [training, rates, lows, highs] =
        ["games/win_rate", "validation/win_rate", "validation/low", "validation/high"].map(series);
    let all = || training.iter().chain(&lows).chain(&highs);
    let right = 1.02 * all().map(|point| point.0).fold(0.001, f64::max);
    let bottom = all().map(|point| point.1 - 1.0).fold(99.0, f64::min).max(0.0);
    let top = all().map(|point| point.1 + 1.0).fold(1.0, f64::max).min(100.0);

    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, (760, 440)).into_drawing_area();
        page.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&page)
            .caption(title, (FONT, 22))
            .margin(16)
            .x_label_area_size(48)
            .y_label_area_size(60)
            .build_cartesian_2d(-0.02 * right..right, bottom..top)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style((FONT, 16))
            .x_desc("millions of steps")
            .y_desc("games won, %")
            .draw()?;

        let key = |colour: RGBColor| {
            move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2))
        };
        chart
            .draw_series(LineSeries::new(training.iter().copied(), TRAINING))?
            .label("training games")
            .legend(key(TRAINING));
        chart
            .draw_series(LineSeries::new(rates.iter().copied(), VALIDATION.stroke_width(2)))?
            .label("validation, with 95% intervals")
            .legend(key(VALIDATION));
        let intervals = lows.iter().zip(&highs).map(|(&low, &high)| [low, high]);
        chart.draw_series(intervals.map(|ends| PathElement::new(ends, VALIDATION)))?;
        chart.draw_series(rates.iter().map(|&rate| Circle::new(rate, 3, VALIDATION.filled())))?;
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::LowerRight)
            .background_style(WHITE.mix(0.8))
            .label_font((FONT, 16))
            .draw()?;
        page.present()?;
    }
    Ok(svg)
}
