#!/bin/sh
# Fills FOLDER with valid inputs for a target to start from.
#
#   seed.sh TARGET FOLDER TUMBLE
set -eu
folder=$2
mkdir -p "$folder"
case $1 in
scene) cp configs/*.yaml "$folder" ;;
baseline)
    cp configs/bounce.yaml "$folder"
    "$3" verify "$folder/bounce.yaml" --update -q
    rm "$folder/bounce.yaml"
    ;;
expression)
    echo '-2^2 % 3 + clamp(atan2(1, 2), 0, 30 deg) / 150 kg*cm/s^2' >"$folder/sum"
    echo 'if(not 1 <= 2 and pi != 3 or true, min(1e3, 2), cube_(1 + 1).x)' >"$folder/logic"
    ;;
table)
    printf 'Title\r\n\r\nmass [g];note\r\n1.200,5;"a ""b"""\r\n# c\r\n2;\351\r\n' >"$folder/semicolons"
    printf 'time,x\ns,[cm]\n0,1e3\n0.5,"1,234.5"\n' >"$folder/commas"
    printf '\377\376a\000\t\000b\000\n\0001\000\t\0002\000' >"$folder/wide"
    ;;
results) "$3" run configs/bounce.yaml --set record=false -q -o "$folder/bounce.h5" ;;
esac
