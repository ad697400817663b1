#pragma once
void note(uint n) {
    debugPrintfEXT("\"included\"\t%u\n", n * SCALE);
}
