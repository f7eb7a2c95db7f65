# Draws strength.svg from the first table in results.md. In this folder: gnuplot strength.gnuplot

# A line for each of a bot's rows that has this mode: ms a game, win rate, and its interval.
rows(bot, mode) = sprintf("< awk -F'|' '/^###/ { exit } $2 ~ /^ .%s/ && $%d ~ /%%/ { n = split($7, ms, \",\"); \
    line = ms[n == 1 ? 1 : %d] \" \" $%d; gsub(/[^0-9.]+/, \" \", line); print line }' ../results.md", \
    bot, mode + 3, mode, mode + 3)

set terminal svg size 760,440 font "sans-serif,13" background "white"
set output "strength.svg"
set logscale x
set xrange [1:20000]
set yrange [0:100]
set xtics ("1 ms" 1, "10 ms" 10, "100 ms" 100, "1 s" 1000, "10 s" 10000) nomirror
set ytics 20 format "%g%%" nomirror
set xlabel "one core's time a game"
set ylabel "games won, with 95% intervals"
set border 3
set grid linetype 1 linecolor "#e4e4e4"
set key at 900, 1 bottom right
set errorbars small

array name = ["1 suit", "2 suits", "4 suits"]
array colour = ["#1b7f4b", "#1f63b5", "#c2410c"]
do for [mode = 1:3] { set style line mode linecolor rgb colour[mode] linewidth 1.5 pointsize 0.7 }
set label name[1] at 5000, 97 textcolor rgb colour[1]
set label name[2] at 5000, 90 textcolor rgb colour[2]
set label name[3] at 5000, 64 textcolor rgb colour[3]
set arrow from 1, 48.7 to 20000, 48.7 nohead linestyle 3 dashtype 3
set label "an expert person" at 1.1, 51.5 textcolor rgb colour[3]

$public << END
1 4 88.7
2 4 57.3
3 4 18.8
2 2500 68
3 2500 29
END

plot for [mode = 1:3] rows("heuristic", mode) with yerrorlines linestyle mode pointtype 7 notitle, \
    for [mode = 1:3] rows("search", mode) with yerrorlines linestyle mode pointtype 5 notitle, \
    for [mode = 1:3] rows("neural", mode) with yerrorlines linestyle mode pointtype 9 pointsize 1 notitle, \
    for [mode = 1:3] rows("PPO", mode) with yerrorbars linestyle mode pointtype 6 notitle, \
    for [mode = 1:3] $public using 2:($1 == mode ? $3 : NaN) linestyle mode pointtype 2 notitle, \
    keyentry with points pointtype 7 pointsize 0.7 linecolor "black" title "heuristic", \
    keyentry with points pointtype 5 pointsize 0.7 linecolor "black" title "search", \
    keyentry with points pointtype 9 pointsize 1 linecolor "black" title "neural", \
    keyentry with points pointtype 6 pointsize 0.7 linecolor "black" title "PPO", \
    keyentry with points pointtype 2 pointsize 0.7 linecolor "black" title "the best public bot"
