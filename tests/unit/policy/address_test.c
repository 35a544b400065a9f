/* The classes of addresses. Nothing here connects. */
#include "policy/address.h"

#include "support/test.h"

static struct address parsed(const char *text)
{
    struct address address;

    ck_assert_msg(address_parse(text, strlen(text), &address), "%s is no address", text);
    return address;
}

static const struct {
    const char *class, *addresses;
} classed[] = {
    { "public", "1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.253.255.255 "
                "169.255.0.0 172.15.255.255 172.32.0.0 192.167.255.255 192.169.0.0 198.17.255.255 198.20.0.0 "
                "223.255.255.255 2606:4700::1 2001:db8::1 ::ffff:1.1.1.1 64:ff9b::1.1.1.1 2002:101:101::1" },
    { "loopback", "127.0.0.1 127.255.255.255 0.0.0.0 ::1 :: ::ffff:127.0.0.1 ::ffff:0.0.0.0" },
    { "private", "10.0.0.0 10.255.255.255 172.16.0.0 172.31.255.255 192.168.0.1 100.64.0.0 100.100.100.200 "
                 "100.127.255.255 168.63.129.16 198.18.0.1 198.19.255.255 fc00::1 fd00:ec2::254 fec0::1 "
                 "::ffff:10.0.0.1 64:ff9b:1::1" },
    { "link-local", "169.254.0.0 169.254.169.254 169.254.255.255 fe80::1 febf::1 ::ffff:169.254.169.254" },
    { "reserved", "0.0.0.1 192.0.0.192 224.0.0.1 240.0.0.1 255.255.255.255 ff02::1 ::2 ::10.0.0.1 100::1 2001::1 "
                  "64:ff9b::10.0.0.1 64:ff9b::169.254.169.254 2002:7f00:1::1 ::ffff:0:10.0.0.1" },
};

TEST_EACH(each_address_has_its_class, classed)
{
    char *rest = formatted("%s", classed[_i].addresses);

    for (const char *text; (text = strsep(&rest, " "));) {
        struct address address = parsed(text);
        ck_assert_str_eq(formatted("%s: %s", text, address_class_name(address_class_of(&address))),
                         formatted("%s: %s", text, classed[_i].class));
    }
}

static const char *const unusual[] = { "",          "127.1",    "0177.0.0.1", "0x7f.0.0.1", "2130706433", "1.2.3.4.5",
                                       "1.2.3.256", " 1.2.3.4", "fe80::1%lo", "[::1]",      ":::" };

TEST_EACH(an_unusual_spelling_is_no_address, unusual)
{
    ck_assert(!address_parse(unusual[_i], strlen(unusual[_i]), &(struct address){ { 0 } }));
}

TEST(a_nul_does_not_end_an_address)
{
    ck_assert(!address_parse("1.2.3.4\0x", 9, &(struct address){ { 0 } }));
}

TEST(a_mapped_address_is_the_ipv4_one)
{
    struct address mapped = parsed("::ffff:1.2.3.4");
    char text[ADDRESS_TEXT_BYTES];

    ck_assert_str_eq(address_format(&mapped, text), "1.2.3.4");
}
