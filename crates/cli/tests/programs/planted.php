<?php
// Spends its time in `planted`, and its memory in `hoard`.

function planted() {
    for ($round = 0, $sum = 0; $round < 3000000; $round++) $sum += $round;
    return $sum;
}

function hoard() {
    for ($number = 0, $numbers = []; $number < 200000; $number++) $numbers[] = $number;
    return $numbers;
}

$kept = hoard();
planted();
echo "ready\n";
