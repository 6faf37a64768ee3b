#!/bin/sh
# Draws the project's pictures, with nothing but the program.
# Usage, from the project's root: pictures.sh PROGRAM samples|docs
set -eu

program=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

kiln() {
    "$program" -b cpu "$@"
}

# The stages that leave a disc SIDE pixels wide: a square's corners are cut off at 12 angles.
disc() {
    printf 'crop:%sx%s|' "$1" "$1"
    for _ in $(seq 12); do
        printf 'rotate:7.5,transparent|crop:%sx%s|' "$1" "$1"
    done
    printf 'rotate:-90'
}

draw_samples() {
    kiln -o samples/spheres.jpg spheres:1200x800
    kiln -o samples/crowd.jpg spheres:960x540,90,4
    kiln -o samples/portrait.jpg -q 92 spheres:480x640,30,9
    kiln -o samples/gray.jpg 'spheres:640x480,8,3|gray'
    kiln -o samples/small.png --compression 9 spheres:300x200,5,6
    kiln -o samples/logo.png --compression 9 \
        "spheres:2400x1600,1|crop:680x680+865+285|$(disc 680)|flatten|pad:760x760|$(disc 760)|fit:128x"
}

# side_by_side LEFT RIGHT SIZE OUTPUT
side_by_side() {
    kiln -o "$4" -q 80 --optimize \
        "spheres:1x1|threshold:255|invert|pad:$3|overlay:\"$1\",west|overlay:\"$2\",east"
}

# The stages that leave rows of marks on white, like a page of text.
page() {
    printf 'crop:1x1|threshold:255|invert'
    for height in $(seq 16 16 112); do
        printf '|pad:170x%s,gravity=north|overlay:"%s",south' "$height" "$work/line.png"
    done
    printf '|pad:230x160'
}

# What makes a stage's input from a sample. Some need a special one for their work to show.
input_for() {
    case $1 in
    rgb) echo 'fit:210x|gray' ;;
    flatten) echo 'crop:1x1|pad:140x140,transparent|overlay:samples/logo.png,center' ;;
    trim) echo 'fit:120x|pad:170x110,gravity=southeast|pad:210x140' ;;
    deskew) echo "$(page)|rotate:6|crop:210x140" ;;
    normalize) echo 'fit:210x|contrast:0.4' ;;
    sharpen) echo 'fit:210x|blur:3' ;;
    *) echo 'fit:210x' ;;
    esac
}

# draw_example STAGE PIPELINE
draw_example() {
    output=docs/images/stages/$1.jpg
    if [ "$1" = spheres ]; then
        kiln -o "$output" -q 80 --optimize "$2|fit:430x"
        return
    fi
    frame='fit:210x140|pad:210x140,e8e8e8|flatten:e8e8e8'
    printf '%s\n' "$2" >"$work/example" # from a file, so that it finds the logo beside it
    kiln -o "$work/input.png" --exact "$(input_for "$1")" samples/spheres.jpg
    kiln -o "$work/result.png" "@$work/example" "$work/input.png"
    kiln -o "$work/framed/" --quiet "$frame" "$work/input.png" "$work/result.png"
    side_by_side "$work/framed/input.png" "$work/framed/result.png" 430x140 "$output"
}

draw_docs() {
    rm -rf docs/images/stages
    cp samples/logo.png "$work"
    kiln -o "$work/line.png" 'resize:170x7,nearest|threshold:adaptive,size=5,offset=0' samples/crowd.jpg
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    sed -n 's/^### //p; s/^Example: `\(.*\)`$/\1/p' docs/stages.md |
        while read -r stage && read -r example; do
            draw_example "$stage" "$example"
        done

    kiln -o "$work/photo.jpg" 'spheres:1100x1100,24|crop:1000x1000+50+100'
    kiln -o "$work/before.png" fit:400x "$work/photo.jpg"
    kiln -o "$work/after.png" 'gray|blur:5,1.5|resize:512x512|fit:400x' "$work/photo.jpg"
    side_by_side "$work/before.png" "$work/after.png" 816x400 docs/images/main-job.jpg
}

"draw_$2"
