<?php
// A rule engine for Xdebug to profile: 3,800 generated rules in layers, each consulting rules of the next.
// It runs until the profile has the size in bytes that is given as the first argument, from the order that the second gives.
const LAYERS = 8;
const WIDTH = 475;

mt_srand(1);
$code = "<?php\n";
for ($layer = 0; $layer < LAYERS; $layer++) {
    for ($rule = 0; $rule < WIDTH; $rule++) {
        $code .= "final class Rule{$layer}x{$rule} {\n  static function score(int \$order): int {\n";
        $code .= "    \$score = hexdec(hash('adler32', strrev(dechex(\$order + $rule))));\n";
        for ($bit = 0; $bit < 4 && $layer + 1 < LAYERS; $bit++) {
            $next = 'Rule' . ($layer + 1) . 'x' . mt_rand(0, WIDTH - 1);
            $code .= "    if (\$score >> $bit & 1) \$order ^= $next::score(\$order * 31 % 1000003);\n";
        }
        $code .= "    return \$order;\n  }\n}\n";
    }
}
file_put_contents('rules.php', $code);
require './rules.php';

for ($order = (int) ($argv[2] ?? 0); filesize(xdebug_get_profiler_filename()) < (int) $argv[1]; $order++) {
    ('Rule0x' . $order % WIDTH)::score($order);
    clearstatcache();
}
