/*
 * A client's dictionary is always an earlier response:
 * - for an RRDP notification, the previous one; the server has the first and the last 64;
 * - for a delta, the last delta of the previous sync; the server has those listed and one more;
 * - for an Erik index, partition or object, the one that it replaces; the relay has them all.
 * Snapshots, segment indexes and buffers have none.
 *
 * A general HTTP client could not do this, as RFC 9842's `match` cannot name the predecessor of a
 * URL that is a hash. Nor can an Erik client tell which partition a new one replaces. So it names
 * its previous index, and the relay uses the partition that stood in the same place under that.
 */
#include "protocols/http/dictionary.h"

#include <openssl/evp.h>

enum { BASE64_BYTES = sizeof(struct dictionary_field) - sizeof "::" };

struct dictionary dictionary_of_bytes(struct span bytes)
{
    if (bytes.len == 0 || bytes.len > DICTIONARY_MAX_BYTES)
        return (struct dictionary){0};
    return (struct dictionary){.exists = true, .hash = digest_of(bytes), .bytes = bytes};
}

struct dictionary dictionary_of_file(const struct file *file)
{
    if (file == NULL || file->size == 0 || file->size > DICTIONARY_MAX_BYTES)
        return (struct dictionary){0};
    return (struct dictionary){.exists = true, .hash = file->hash};
}

struct dictionary_field dictionary_field_of(const struct digest *hash)
{
    struct dictionary_field field = {":"};
    EVP_EncodeBlock((unsigned char *)field.text + 1, hash->bytes, DIGEST_BYTES);
    field.text[1 + BASE64_BYTES] = ':';
    return field;
}

bool dictionary_field_parse(struct span text, struct digest *hash)
{
    uint8_t padded[BASE64_BYTES / 4 * 3] = {0};
    if (text.len != BASE64_BYTES + strlen("::") ||
        EVP_DecodeBlock(padded, text.data + 1, BASE64_BYTES) < 0)
        return false;
    memcpy(hash->bytes, padded, DIGEST_BYTES);
    const struct dictionary_field canonical = dictionary_field_of(hash);
    return span_equal(text, span_of_text(canonical.text));
}
