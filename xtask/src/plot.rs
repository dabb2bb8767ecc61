//! The bar chart of the manual.

const ROW: usize = 24;
const LEFT: f64 = 150.0;
const WIDTH: f64 = 440.0;

/// An SVG picture with a bar for each name.
pub fn bars(title: &str, bars: &[(String, f64)]) -> String {
    let longest = bars.iter().map(|bar| bar.1).fold(1.0, f64::max);
    let height = ROW * (bars.len() + 2);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 640 {height}\" width=\"640\" \
         font-family=\"sans-serif\" font-size=\"13\">\n\
         <rect width=\"640\" height=\"{height}\" fill=\"white\"/>\n\
         <text x=\"{LEFT}\" y=\"20\" font-weight=\"bold\">{title}</text>\n"
    );
    for ((name, value), row) in bars.iter().zip(1..) {
        let (top, width) = (ROW * row + 10, WIDTH * value / longest);
        let (line, name) = (top + 14, name.replace('&', "&amp;").replace('<', "&lt;"));
        svg += &format!(
            "<text x=\"{}\" y=\"{line}\" text-anchor=\"end\">{name}</text>\n\
             <rect x=\"{LEFT}\" y=\"{top}\" width=\"{width:.0}\" height=\"18\" fill=\"#3b6ea5\"/>\n\
             <text x=\"{:.0}\" y=\"{line}\">{value:.0}</text>\n",
            LEFT - 8.0,
            LEFT + width + 6.0,
        );
    }
    svg + "</svg>\n"
}
