//! Functions on ranges of IP addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use super::arguments::{number, text, whole};
use super::outcome::{Failure, Outcome, known_if, require, string};
use crate::model::Value;

fn network(value: &Value) -> Result<IpNet, Failure> {
    let written = text(value)?;

    // Terraform still accepts leading zeros, and reads IPv4 inside IPv6 as IPv4.
    let has_leading_zero = |part: &str| part.len() > 1 && part.starts_with('0');
    known_if(!written.split(['.', '/']).any(has_leading_zero))?;
    let network: IpNet = written.parse().map_err(|_| Failure::Invalid)?;
    known_if(!matches!(network.addr(), IpAddr::V6(address) if address.to_ipv4_mapped().is_some()))?;

    Ok(network.trunc())
}

/// How far the last address is from the first, in a range of this prefix length.
fn last_offset(network: IpNet, prefix_length: u8) -> u128 {
    let host_bits = u32::from(network.max_prefix_len() - prefix_length);
    u128::MAX.checked_shr(128 - host_bits).unwrap_or(0)
}

fn address_at(network: IpNet, offset: u128) -> Result<IpAddr, Failure> {
    require(offset <= last_offset(network, network.prefix_len()))?;
    Ok(match network.network() {
        IpAddr::V4(first) => Ipv4Addr::from_bits(first.to_bits() + offset as u32).into(),
        IpAddr::V6(first) => Ipv6Addr::from_bits(first.to_bits() + offset).into(),
    })
}

/// The prefix length of a subnet that has so many more bits.
fn extended(network: IpNet, new_bits: &Value) -> Result<u8, Failure> {
    let new_bits = whole(new_bits)?;
    require(new_bits <= i64::from(network.max_prefix_len() - network.prefix_len()))?;

    // Versions differ on more than 32 bits at once.
    known_if((0..=32).contains(&new_bits))?;
    Ok(network.prefix_len() + new_bits as u8)
}

fn subnet_at(network: IpNet, offset: u128, prefix_length: u8) -> Outcome<'static> {
    let first = address_at(network, offset)?;
    Ok(string(format!("{first}/{prefix_length}")))
}

/// The address of a host by its number. A negative one counts from the end.
pub fn cidrhost<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let network = network(&arguments[0])?;
    let host = number(&arguments[1])?.to_i64().ok_or(Failure::NotKnown)?;

    let distance = u128::from(host.unsigned_abs());
    let offset = if host < 0 {
        let last = last_offset(network, network.prefix_len());
        last.checked_sub(distance - 1).ok_or(Failure::Invalid)?
    } else {
        distance
    };
    Ok(string(address_at(network, offset)?.to_string()))
}

pub fn cidrnetmask<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let network = network(&arguments[0])?;
    require(network.addr().is_ipv4())?;
    Ok(string(network.netmask().to_string()))
}

pub fn cidrsubnet<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let network = network(&arguments[0])?;
    let prefix_length = extended(network, &arguments[1])?;
    let index = u128::try_from(whole(&arguments[2])?).map_err(|_| Failure::NotKnown)?;

    let size = last_offset(network, prefix_length).checked_add(1);
    let offset = size.ok_or(Failure::NotKnown)?.checked_mul(index);
    subnet_at(network, offset.ok_or(Failure::Invalid)?, prefix_length)
}

/// Consecutive subnets. Each starts at the first free address that is a multiple of its size.
pub fn cidrsubnets<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let network = network(&arguments[0])?;
    known_if(network.prefix_len() > 0)?;

    let mut subnets = Vec::new();
    let mut free = 0_u128;
    for new_bits in &arguments[1..] {
        require(whole(new_bits)? >= 1)?;
        let prefix_length = extended(network, new_bits)?;
        let size = last_offset(network, prefix_length) + 1;

        let offset = free.next_multiple_of(size);
        subnets.push(subnet_at(network, offset, prefix_length)?);
        free = offset + size;
    }
    Ok(Value::List(subnets))
}
