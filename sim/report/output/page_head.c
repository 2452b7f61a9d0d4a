#include "sim/report/output/page.h"

/* clang-format off */
static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n<title>rpkisim report</title>\n<style>\n"
    "body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 94rem;"
    " margin: 0 auto; padding: 0 1rem 2rem; overflow-wrap: anywhere }\n"
    "h1 { font-size: 1.6rem; line-height: 1.2 } p, ul { max-width: 56rem } ul { padding-left: 1.2rem }\n"
    ".charts { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fill, minmax(min(340px, 100%), 1fr)) }\n"
    "figure { margin: 0 } figure svg { width: 100%; height: auto; border: 1px solid #eee }\n"
    "figcaption { font-size: .8rem; color: #666 } summary { cursor: pointer }\n"
    ".table { overflow: auto; max-height: 80vh; border: 1px solid #ddd }\n"
    "table { border-collapse: collapse; font-size: .85rem; white-space: nowrap; min-width: 100% }\n"
    "td, th { padding: .2rem .6rem; text-align: left } td[data-n], .n { text-align: right }\n"
    "th { position: sticky; top: 0; background: #eee } tbody tr:nth-child(even) { background: #f7f7f7 }\n"
    "th button { font: inherit; border: 0; background: none; padding: 0; cursor: pointer; white-space: nowrap }\n"
    "th[aria-sort=ascending] button::after { content: ' \\25b2' }\n"
    "th[aria-sort=descending] button::after { content: ' \\25bc' }\n"
    ".wide { overflow-x: auto } .fit { width: fit-content; max-width: 100% }\n"
    ".verdict { min-width: 0 } .verdict small { color: #555 } .verdict span { display: none }\n"
    ".verdict td, .verdict th { position: static; vertical-align: top; border: 2px solid #fff; padding: .35rem .7rem }\n"
    ".verdict tbody th { white-space: normal; overflow-wrap: normal; max-width: 16rem }\n"
    ".good { background: #e3f3ea } .weak { background: #fdf0cf } .bad { background: #fadcd6 }\n"
    "@media (max-width: 44rem) {\n"
    "  .verdict, .verdict tbody, .verdict tr, .verdict td, .verdict tbody th { display: block; white-space: normal; max-width: none }\n"
    "  .verdict thead, .verdict td:empty { display: none } .verdict span { display: inline }\n"
    "}\n"
    "pre { background: #f7f7f7; padding: .6rem; white-space: pre-wrap }\n"
    ".notes, .warning { font-size: .85rem } .notes { color: #555 } .warning { background: #fdf0cf; padding: .5rem }\n"
    "#summary { display: grid; gap: 0 2rem; grid-template-columns: minmax(0, 1fr) minmax(0, 26rem); font-size: .9rem }\n"
    "#summary h2 { font-size: 1.1em; margin: .7em 0 .2em } #summary p, #summary ul { margin: .2em 0 }\n"
    "#summary table, #summary .notes { font-size: .92em } #summary svg { width: 100%; height: auto; max-height: 25rem }\n"
    "@media screen and (max-width: 70rem) { #summary { display: block } #summary svg { max-width: 26rem } }\n"
    "@page { size: landscape; margin: 10mm }\n"
    "@media print {\n"
    "  html { font-size: 8.6pt } body { font: 1rem/1.25 system-ui, sans-serif; padding: 0 } h1 { margin: 0 }\n"
    "  td, th { padding: .08rem .45rem } .table { max-height: none; overflow: visible }\n"
    "  #summary svg { max-height: 36rem } #all, label, #all:not(:checked) ~ main { display: none }\n"
    "}\n"
    "</style>\n";
/* clang-format on */

void page_add_head(struct buf *out)
{
    buf_add_text(out, head);
}
