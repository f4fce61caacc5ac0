"""dnspython writes the replies and reads the queries."""

import dns.message
import dns.rrset
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.dns.facts import NO_POLICY, dmarc_policy, has_mail, has_spf
from crawler.dns.messages import REFUSED, SERVFAIL, RecordType, Reply, read_reply, write_query, write_question

labels = st.text("abc0-_", min_size=1, max_size=20)
hosts = st.lists(labels, min_size=1, max_size=4).map(".".join)
strings = st.lists(st.text("v=spf1 ;-", max_size=255), min_size=1, max_size=3)
RECORDS = {  # (as a zone file has it, as we read it)
    RecordType.A: st.ip_addresses(v=4).map(lambda ip: (str(ip), str(ip))),
    RecordType.AAAA: st.ip_addresses(network="2001:db8::/32").map(lambda ip: (str(ip), str(ip))),
    RecordType.NS: hosts.map(lambda host: (f"{host.upper()}.", host)),
    RecordType.MX: hosts.map(lambda host: (f"10 {host}.", host)) | st.just(("0 .", "")),
    RecordType.TXT: strings.map(lambda parts: (" ".join(f'"{part}"' for part in parts), "".join(parts))),
}


def reply_to(question, kind=None, texts=(), alias=None):
    reply = dns.message.make_response(dns.message.from_wire(write_query(7, question)), recursion_available=True)
    owner = reply.question[0].name
    if alias:
        reply.answer.append(dns.rrset.from_text(owner, 60, "IN", "CNAME", owner := f"{alias}."))
    if texts:
        reply.answer.append(dns.rrset.from_text(owner, 60, "IN", kind.name, *texts))
    return reply


@given(hosts, st.sampled_from(list(RECORDS)), st.none() | hosts, st.data())
def test_a_reply_gives_the_records_asked_for(host, kind, alias, data):
    records = dict(data.draw(st.lists(RECORDS[kind], max_size=4)))
    question = write_question(host, kind)
    reply = reply_to(question, kind, records, alias)
    assert (reply.question[0].name.to_text(), reply.question[0].rdtype) == (f"{host}.", kind)
    assert read_reply(reply.to_wire(max_size=9999), question) == Reply(0, tuple(sorted(set(records.values()))))


@given(st.sampled_from(list(RecordType)), st.binary(max_size=60), st.integers(0, 20))
def test_no_packet_raises(kind, data, size):
    question = write_question("a.it", kind)
    record = b"\xc0\x0c" + kind.to_bytes(2) + b"\0\1\0\0\0\0" + size.to_bytes(2) + data
    assert read_reply(b"\0\7\x81\x80\0\1\0\1\0\0\0\0" + question + record, question).code in (0, SERVFAIL)
    assert read_reply(b"\0\7\x81\x80\0\1\0\1\0\0\0\0" + question + data, question).code in (0, SERVFAIL)


def test_a_reply_that_is_cut_short_or_loops_is_a_failure_and_no_denial():
    question = write_question("a.it", RecordType.NS)
    reply = reply_to(question, RecordType.NS, ["ns.b.it."])
    reply.use_edns(False)
    packet = reply.to_wire()
    start = len(packet) - len(b"\2ns\1b\xc0\x0e")
    looping = packet[:-2] + (0xC000 | start).to_bytes(2)
    damaged = [looping, *(packet[:size] for size in range(12 + len(question), len(packet)))]
    assert {read_reply(one, question) for one in damaged} == {Reply(SERVFAIL)}


def test_another_question_is_no_reply_and_a_referral_is_a_refusal():
    question = write_question("a.it", RecordType.A)
    assert read_reply(reply_to(write_question("b.it", RecordType.A)).to_wire(), question) is None
    assert read_reply(write_query(7, question), question) is None
    referral = reply_to(question)
    referral.flags &= ~dns.flags.RA
    assert read_reply(referral.to_wire(), question) == Reply(REFUSED)


@pytest.mark.parametrize("host", ["", "a..it", "x" * 64 + ".it", "abc." * 64 + "it", "città.it"])
def test_a_host_that_dns_cannot_spell_is_refused(host):
    with pytest.raises(ValueError, match=r"DNS name|ascii"):
        write_question(host, RecordType.A)


@pytest.mark.parametrize(
    ("texts", "policy"),
    [
        (["v=DMARC1; p=reject"], "reject"),
        (["v = DMARC1 ;sp=reject; P = Quarantine ;", "v=spf1 -all"], "quarantine"),
        (["v=DMARC1; p=none; sp=reject"], "none"),
        (["v=DMARC1; rua=mailto:a@a.it"], "none"),
        (["v=DMARC1; p=block"], NO_POLICY),
        (["v=DMARC1; p=reject", "v=DMARC1; p=none"], NO_POLICY),
        (["p=reject; v=DMARC1"], NO_POLICY),
        (["v=spf1 -all"], NO_POLICY),
    ],
)
def test_dmarc_is_read_as_a_receiver_would(texts, policy):
    assert dmarc_policy(texts) == policy


def test_only_real_spf_and_mx_records_count():
    assert [has_spf([text]) for text in ("V=SPF1 -all", "v=spf1", "v=spf10", "see v=spf1")] == [1, 1, 0, 0]
    assert not has_mail(["", "localhost", "ms1.msv1.invalid"])
    assert has_mail(["", "mx.a.it"])
