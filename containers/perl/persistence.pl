# Persistence in Perl, with no modules: the whole protocol of docs/protocol.md.
binmode STDIN;
binmode STDOUT;
$| = 1;    # Flush after every print.

my $map_bytes    = 12 * 71 * 72 * 4;
my $driver_bytes = 12 * 17 * 4;

print qq(ionoscore 1 {"model": "Persistence in Perl", "parameters": 0}\n);
while (my $line = <STDIN>) {
    my ($word, $issue_time, $seed) = split ' ', $line;
    read(STDIN, my $body, $map_bytes + $driver_bytes) == $map_bytes + $driver_bytes or die "The window is cut short";
    my @values  = unpack 'f<*', $body;
    my @tec     = splice @values, 0, $map_bytes / 4;    # $tec[($map * 71 + $row) * 72 + $column]
    my @drivers = @values;                              # $drivers[$map * 17 + $driver]

    my @forecast = @tec;                                # Your model goes here.

    print "forecast $issue_time $map_bytes\n", pack 'f<*', @forecast;
}
