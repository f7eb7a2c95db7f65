# Draws compute.svg from the table under "Strength against compute" in results.md.
# In this folder: gnuplot compute.gnuplot

# A line for each row of a net: core-minutes, win rate, and its interval.
rows(net) = sprintf("< awk -F'|' '/^###/ { own = /against compute/ } own && $2 ~ /%s/ { \
    line = $4 \" \" $5; gsub(/,/, \"\", line); gsub(/[^0-9.]+/, \" \", line); print line }' ../results.md", net)

set terminal svg size 760,440 font "sans-serif,13" background "white"
set output "compute.svg"
set logscale x
set xrange [8:50000]
set yrange [44:62]
set xtics ("10 minutes" 10, "1 hour" 60, "10 hours" 600, "100 hours" 6000) nomirror
set ytics 2 format "%g%%" nomirror
set xlabel "one core's time in training"
set ylabel "four-suit games won, with 95% intervals"
set border 3
set grid linetype 1 linecolor "#e4e4e4"
set key bottom right
set errorbars small

plot rows("4suit.toml|241aa1e") with yerrorbars pointtype 6 linecolor "#555555" title "40,000 to 59,000 weights", \
    rows("base.toml") with yerrorlines pointtype 7 linewidth 1.5 linecolor "#1f63b5" title "109,000 weights", \
    rows("4suit-long") with yerrorbars pointtype 9 pointsize 1.2 linewidth 1.5 linecolor "#c2410c" title "that, grown to 159,000", \
    rows("wider") with yerrorlines pointtype 5 linewidth 1.5 linecolor "#1b7f4b" title "208,000 weights", \
    rows("estimate") with yerrorbars pointtype 8 pointsize 1.2 dashtype 3 linecolor "#c2410c" title "an estimate, not measured"
